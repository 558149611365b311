"use client";

import { useState } from "react";
import { Checklist } from "./checklist";
import { Overview } from "./overview";

export function HomeView({ needsSetup }: { needsSetup: boolean }) {
  // Once shown, the checklist stays until it is dismissed: it holds the key, and the first call is its last step.
  const [showsChecklist, setShowsChecklist] = useState(needsSetup);
  return showsChecklist ? <Checklist onFinish={() => setShowsChecklist(false)} /> : <Overview />;
}
