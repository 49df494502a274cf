-- token-coherence.rm for rumur. `memory` is the monitor.
const N: 2;
const BUG: false;

type cache: scalarset(N); packet: record tokens: 0..N; owner, valid, value: boolean; end;

var caches: array [cache] of record line, wire: packet; end; home: packet; memory: boolean;

procedure give(var p: packet; var q: packet; tokens: 1..N); begin
  q.tokens := tokens; q.valid := p.owner; q.value := p.owner & p.value;
  p.tokens := p.tokens - tokens;
  if p.tokens = 0 then
    q.owner := p.owner; p.owner := false;
    if !BUG then clear p; end;
  end;
end;

procedure take(var p: packet; var q: packet); begin
  p.tokens := p.tokens + q.tokens; p.owner := p.owner | q.owner;
  if q.valid then p.valid := true; p.value := q.value; end;
  clear q;
end;

startstate begin clear caches; clear home; home.tokens := N; home.owner := true; home.valid := true; memory := false; end;

ruleset c: cache do alias line: caches[c].line; wire: caches[c].wire do
  ruleset v: boolean do rule "write" line.tokens = N ==> begin line.value := v; memory := v; end; end;
  rule "share" wire.tokens = 0 & line.tokens > 1 ==> begin give(line, wire, 1); end;
  rule "surrender" wire.tokens = 0 & line.tokens > 0 ==> var all: 1..N; begin all := line.tokens; give(line, wire, all); end;
  ruleset other: cache do rule "receive" wire.tokens > 0 & other != c ==> begin take(caches[other].line, wire); end; end;
  rule "writeBack" wire.tokens > 0 ==> begin take(home, wire); end;
  rule "fetch" home.tokens > 0 ==> begin take(line, home); end;
end; end;

invariant "read" forall c: cache do caches[c].line.tokens > 0 & caches[c].line.valid -> caches[c].line.value = memory end;
