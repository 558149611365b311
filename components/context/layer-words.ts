export const layerWords = {
  organization: { title: "Organization", audience: "Every member's agents read these. Only admins edit them, here." },
  personal: { title: "Personal", audience: "Only you and your own keys can read these." },
};
