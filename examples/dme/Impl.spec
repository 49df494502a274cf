-- What the gate-level ring of Impl.rm should do. properties.md has the results.

type cell : (0..N - 1);

inv "mutual_exclusion" forall i in cell : forall j in cell : i < j => ~(r[i] & r[j]);

step "grant_on_request" forall i in cell : ~r[i] & r'[i] => u[i];

never_stuck "no_deadlock";

ctl "always_possible" forall i in cell : AG EF r[i];

-- A gate may take any time, but not for ever. The arbiter, which can serve the user or the next
-- cell, must not pass over one of them for ever.
ltl "no_starvation" u[0] ~> r[0]
  with fair atom Impl
  with strong fair command Gates;
