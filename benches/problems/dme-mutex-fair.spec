-- A grant is withdrawn, if the user and the gates that the release passes through settle. The
-- fairness is given by conditions on states, so that the export for NuSMV needs no further variables.

#define Cell Impl/GatesWithToken

ltl "released" r8 ~> ~r8
  with fair u8 = ~r8
  with fair $Cell/a = u8
  with fair $Cell/c = ($Cell/a & ~q8)
  with fair $Cell/g = ($Cell/c | $Cell/d)
  with fair $Cell/k = ($Cell/g & ~$Cell/h)
  with fair $Cell/h = $Cell/g | $Cell/g != $Cell/j
  with fair $Cell/i = ($Cell/h & ~$Cell/j)
  with fair $Cell/e = $Cell/c | $Cell/c != $Cell/i
  with fair r8 = ($Cell/e & $Cell/m);
