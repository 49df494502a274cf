-- safra.rm for rumur. All steps but `conclude` are steps of Spec by their text, so the monitor is an invariant.
const N: 3;
const K: 1;
const BUG: false;

type node: 0..N - 1;

var
  active, mail, black: array [node] of boolean;
  balance: array [node] of -K..K;
  at: node; sum: -N * K..N * K; stained: boolean;

function conclusive(): boolean; begin return !stained & !black[0] & sum + balance[0] = 0; end;

startstate begin
  for i: node do active[i] := true; mail[i] := false; black[i] := false; balance[i] := 0; end;
  at := 0; sum := 0; stained := true;
end;

ruleset j: node do
  ruleset i: node do
    rule "send" active[i] & j != i & !mail[j] & balance[i] < K ==> begin mail[j] := true; balance[i] := balance[i] + 1; end;
  end;
  rule "receive" mail[j] & balance[j] > -K ==> begin
    mail[j] := false; balance[j] := balance[j] - 1; active[j] := true; black[j] := !BUG;
  end;
  rule "rest" active[j] ==> begin active[j] := false; end;
end;

rule "probe" at = 0 & !conclusive() ==> begin at := N - 1; sum := 0; stained := false; black[0] := false; end;
rule "forward" at != 0 & !active[at] ==> begin
  sum := sum + balance[at]; stained := stained | black[at]; black[at] := false; at := at - 1;
end;

invariant "conclude" at = 0 & conclusive() & !active[0] -> forall i: node do !active[i] & !mail[i] end;
