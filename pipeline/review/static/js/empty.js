import { command, notice } from "./dom.js";
import { status } from "./status.js";

/** What any screen shows while the library has no people. */
export function nobodyYet() {
  if (status.scan || status.regrouping) return notice("people", "Looking for people", "The first ones appear here in a moment, by themselves.");
  if (status.faces) return notice("people", "No people yet", "Faces were found, but none is clear enough to start a person from. They are under Unsorted faces.");
  const title = status.photos ? "No faces were found" : "No photos yet";
  return notice("photos", title, ["Run ", command(status.run), " in a terminal. This page fills in as it goes."]);
}
