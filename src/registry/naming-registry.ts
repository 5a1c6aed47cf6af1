/** Only lets the master bundle until it calls `openRegistry`. */
export const namingRegistry = undefined as never;
