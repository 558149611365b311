const MEGABYTE = 1024 * 1024;

export const MAX_SKILL_BYTES = 100 * MEGABYTE;
export const MAX_SKILL_FILES = 5000;
export const MAX_FILE_BYTES = 25 * MEGABYTE;
export const MAX_FRONT_MATTER_CHARACTERS = 32_768;
export const MAX_PATH_BYTES = 1024;
/** What most file systems allow for one name. */
export const MAX_NAME_BYTES = 255;
export const MAX_PATH_DEPTH = 32;
