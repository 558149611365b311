/** All of a layer goes into a model's window, so these are small. */
export const contextLimits = {
  nameCharacters: 100,
  documentCharacters: 50_000,
  layerCharacters: 100_000,
  documentsPerLayer: 50,
  revisionsPerDocument: 100,
  skillsListed: 50,
} as const;
