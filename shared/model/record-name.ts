/** The name of an immutable record. It starts with the id of the operation that wrote it. */
export type RecordName = string;
