-- Properties of TwoPhase.rm:Impl.
def decided(r) = state[r] in {committed, aborted}

inv "consistent" forall r in rm : forall s in rm : ~(state[r] = committed & state[s] = aborted);
reachable "can_commit" forall r in rm : state[r] = committed;

ltl "ends" F (forall r in rm : decided(r))
  with fair action hearCommit, hearAbort, abort;

-- The coordinator may stop for good.
ltl "ends_alone" F (forall r in rm : decided(r))
  with fair action Manager;
