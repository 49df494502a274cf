inv "exclusive" ~(ann = printing & bob = printing);
inv "one_waits" ~(ann = queued & bob = queued);
inv "vacuous" forAnn & forBob => ann = none;
step "in_turn" ann = queued & ann' = printing => forAnn;
inductive "strong_enough" ~(forAnn & forBob) & ~(ann = printing & bob = printing);
reachable "used" bob = printing;
never_stuck "alive";
ctl "possible" AG EF ann = printing;
ltl "done" ann = printing ~> ann = none;
ltl "served" ann = queued ~> ann = printing
  with fair atom Ann, Bob
  with strong fair command Spooler;
atl "together" <<Ann, Spooler>> F ann = printing;
atl "alone" <<Ann>> F ann = printing;
mu "often" nu Y : mu Z : EX (ann = printing & Y | Z);
