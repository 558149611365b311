export const x402Limits = {
  /** The most that an admin can allow for one call. */
  highestPriceUsdc: 1000,
  /** How long a signed payment can be cashed, whatever the seller asks. */
  validSeconds: 300,
  /** Someone has to take it to the network by hand. */
  withdrawalSeconds: 3600,
  /** Of a demand's offers, as many as an error lists. */
  shownOffers: 5,
};
