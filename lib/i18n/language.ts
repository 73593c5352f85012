import { IntlMessageFormat } from "intl-messageformat";
import { memoizeLast } from "../base/memoize.ts";

export type MessageKey = keyof typeof import("./languages/en.json");
export type Messages = Record<MessageKey, string>;
export type Language = ReturnType<typeof createLanguage>;

const RIGHT_TO_LEFT_SCRIPTS = ["Arab", "Hebr", "Thaa", "Nkoo", "Adlm"];

/** Keeps a name or an address in its own direction inside a right-to-left sentence. */
const isolate = (text: string) => `\u2068${text}\u2069`;

/** Messages and formatters are built on first use and kept: building one costs far more than using it. */
export function createLanguage(tag: string, messages: Messages) {
  const { script = "" } = new Intl.Locale(tag).maximize();
  const direction = RIGHT_TO_LEFT_SCRIPTS.includes(script) ? "rtl" : "ltr";
  const compiled = new Map<MessageKey, IntlMessageFormat>();
  let timeFormat: Intl.DateTimeFormat | undefined;
  let waitFormat: Intl.RelativeTimeFormat | undefined;

  function say(key: MessageKey, values?: Record<string, string | number>): string {
    let message = compiled.get(key);
    if (!message) {
      message = new IntlMessageFormat(messages[key], tag, undefined, { ignoreTag: true });
      compiled.set(key, message);
    }
    return String(message.format(values));
  }

  const timeOfSecond = memoizeLast((second: number) => {
    timeFormat ??= new Intl.DateTimeFormat(tag, {
      dateStyle: "long",
      timeStyle: "long",
      timeZone: "UTC",
      hourCycle: "h23",
    });
    return timeFormat.format(second * 1000);
  });

  return {
    tag,
    direction,
    say,
    embed: (text: string) => (direction === "rtl" ? isolate(text) : text),
    /** In UTC, since the reader's zone is unknown, and to the second, so that two mails never read alike. */
    time: (at: Date) => timeOfSecond(Math.floor(at.getTime() / 1000)),
    /** "in 5 minutes". Rounds up, so that whoever waits that long is not turned away again. */
    after(seconds: number): string {
      waitFormat ??= new Intl.RelativeTimeFormat(tag);
      if (seconds < 60) return waitFormat.format(seconds, "second");
      if (seconds <= 2 * 3600) return waitFormat.format(Math.ceil(seconds / 60), "minute");
      return waitFormat.format(Math.ceil(seconds / 3600), "hour");
    },
    /** Rounds down, so that it never promises more time than there is. */
    duration: memoizeLast((seconds: number) => {
      const fits = (unit: number) => seconds % unit === 0 || seconds >= 3 * unit;
      if (fits(3600)) return say("duration.hours", { count: Math.floor(seconds / 3600) });
      if (fits(60)) return say("duration.minutes", { count: Math.floor(seconds / 60) });
      return say("duration.seconds", { count: seconds });
    }),
  };
}
