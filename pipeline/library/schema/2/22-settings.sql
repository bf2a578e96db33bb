-- The last grouping's settings now list only what differs from the defaults, so that new defaults take effect.
UPDATE meta SET value = json_patch(value, json_object('basis', json_object('settings', (
    SELECT json_group_object(stored.key, NULL)
    FROM json_each(meta.value, '$.basis.settings') AS stored JOIN json_each(
        '{"wrong_merge_cost": 1.0, "base": "dbscan", "without": [], "largest_cluster": 0.25,
        "pca_components": 0, "seed": 0}'
    ) AS usual USING (key, value)
)))) WHERE key = 'grouping';
