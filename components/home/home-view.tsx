"use client";

import { useState } from "react";
import { Activity } from "./activity";
import { Checklist } from "./checklist";

export function HomeView({ needsSetup }: { needsSetup: boolean }) {
  // Once shown, the checklist stays until it is dismissed: it holds the key, and the first call is its last step.
  const [showsChecklist, setShowsChecklist] = useState(needsSetup);
  return showsChecklist ? <Checklist onFinish={() => setShowsChecklist(false)} /> : <Activity />;
}
