/** Made on first use, since loading the calendars would hold up the first screen, which shows no date. */
function formatter(options) {
  let made;
  return () => (made ??= new Intl.DateTimeFormat(undefined, options));
}

// Times are on the camera's clock, so they are read and shown as UTC to keep the browser's zone out of them.
const DAY = formatter({ dateStyle: "medium", timeZone: "UTC" });
const MOMENT = formatter({ dateStyle: "medium", timeStyle: "short", timeZone: "UTC" });
const MONTH = formatter({ year: "numeric", month: "short", timeZone: "UTC" });
const LOCAL = formatter({ dateStyle: "medium", timeStyle: "short" });
const NUMBER = new Intl.NumberFormat();
const date = (time) => new Date(`${time}Z`);

export const number = (n) => NUMBER.format(n);
export const count = (n, one, many = `${one}s`) => `${number(n)} ${n === 1 ? one : many}`;
export const percent = (share) => `${Math.min(99, Math.round(100 * share))}%`;
export const label = ({ id, name }) => name ?? `Person ${id}`;
export const day = (time) => (time == null ? "No date" : DAY().format(date(time)));
export const moment = (time) => MOMENT().format(date(time));
export const localMoment = (time) => LOCAL().format(new Date(time));
export const period = ({ first_seen, last_seen }) => first_seen && MONTH().formatRange(date(first_seen), date(last_seen));
export const clock = (seconds) => new Date(1000 * seconds).toISOString().slice(11, 19).replace(/^[0:]{1,4}/, "");
export const joined = (...parts) => parts.filter(Boolean).join(" · ");
