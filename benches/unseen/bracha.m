-- bracha.rm for rumur. 0 is Nothing. `agreed` is the monitor, and the counts follow from `nodes`.
const N: 3;
const F: (N - 1) / 2;
const BUG: false;
const Forged: BUG ? F + 1 : F;

type node: scalarset(N); value: 1..2; said: 0..2;

var
  nodes: array [node] of record echo, ready: said; delivered: boolean; end;
  echoes, readies: array [value] of Forged..N + Forged;
  agreed: said;

startstate begin clear nodes; clear echoes; clear readies; agreed := 0; end;

ruleset n: node; v: value do alias me: nodes[n] do
  rule "hearSender" me.echo = 0 ==> begin me.echo := v; echoes[v] := echoes[v] + 1; end;
  rule "getReady" me.ready = 0 & (2 * echoes[v] > N + 2 * F | readies[v] >= F + 1) ==> begin
    me.ready := v; readies[v] := readies[v] + 1;
  end;
  rule "accept" !me.delivered & readies[v] >= 2 * F + 1 ==> begin
    assert agreed = 0 | agreed = v "agreement";
    agreed := v; me.delivered := true;
  end;
end; end;
