/** What an admin can say of the secrets in one tool's results. */
export const redactionSettingFields = {};
