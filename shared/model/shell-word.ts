/** Quotes a word for a command that a user will paste into a POSIX shell. A name can hold almost anything. */
export const shellWord = (text: string): string =>
  /^[\w/][\w/.:@-]*$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
