-- paxos.rm for rumur. A vote is 2 * ballot + value, or 0 for none.
const N: 3;
const B: 3;
const BUG: false;

type acceptor: scalarset(N); round: 1..B; value: 0..1; vote: 0..2 * B + 1;

var
  acc: array [acceptor] of record
    promised: 0..B; last: vote;
    about: array [round] of record promise: boolean; told: vote; accepted, heard: boolean; end;
  end;
  phase: array [round] of enum {idle, preparing, done};
  best: array [round] of vote;
  proposed: array [round] of value;

function quorum(b: round): boolean; var n: 0..N;
begin n := 0; for a: acceptor do if acc[a].about[b].heard then n := n + 1; end; end; return 2 * n > N; end;

function majority(b: round): boolean; var n: 0..N;
begin n := 0; for a: acceptor do if acc[a].about[b].accepted then n := n + 1; end; end; return 2 * n > N; end;

startstate begin clear acc; clear phase; clear best; clear proposed; end;

ruleset b: round do
  rule "prepare" phase[b] = idle ==> begin phase[b] := preparing; end;

  ruleset v: value do
    rule "propose" phase[b] = preparing & quorum(b) & (best[b] = 0 | best[b] % 2 = v) ==> begin
      proposed[b] := v; phase[b] := done; best[b] := 0;
      for a: acceptor do acc[a].about[b].heard := false; end;
    end;
  end;

  ruleset a: acceptor do alias me: acc[a]; it: acc[a].about[b] do
    rule "hear" phase[b] = preparing & it.promise & !it.heard & !quorum(b) ==> begin
      it.heard := true;
      if BUG | it.told / 2 > best[b] / 2 then best[b] := it.told; end;
    end;
    rule "promise" phase[b] != idle & b > me.promised ==> begin
      me.promised := b; it.promise := true; it.told := me.last;
    end;
    rule "accept" phase[b] = done & b >= me.promised & !it.accepted ==> begin
      me.promised := b; me.last := 2 * b + proposed[b]; it.accepted := true;
    end;
  end; end;
end;

-- A decision can be learnt at any later time, so Spec allows no two that differ.
invariant "consensus" forall b: round do forall c: round do
  b < c & proposed[b] != proposed[c] -> !(majority(b) & majority(c))
end end;
