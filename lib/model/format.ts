/** The format that this program writes, and the newest that it can replay. */
export const FORMAT = 1;
