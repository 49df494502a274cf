-- German's protocol, state for state like german.rm (with aux as the atomic memory; rdata is left out).
const N: 2;
const BUG: false;
type node: scalarset(N);
var cache: array [node] of enum {I, S, E}; cdata, d2, d3, ch3, invSet, shrSet, isPtr: array [node] of boolean;
  ch1: array [node] of 0..2; ch2: array [node] of enum {Empty, Inv, GntS, GntE};
  exGntd, mem, aux: boolean; cmd: 0..2;
startstate begin
  for i: node do cache[i] := I; cdata[i] := false; d2[i] := false; d3[i] := false; ch3[i] := false; isPtr[i] := false;
    invSet[i] := false; shrSet[i] := false; ch1[i] := 0; ch2[i] := Empty; end;
  exGntd := false; mem := false; aux := false; cmd := 0; end;
ruleset i: node do
  ruleset d: boolean do rule cache[i] = E ==> begin cdata[i] := d; aux := d; end; end;
  rule ch1[i] = 0 & cache[i] = I ==> begin ch1[i] := 1; end;
  rule ch1[i] = 0 & cache[i] != E ==> begin ch1[i] := 2; end;
  rule cmd = 0 & ch1[i] != 0 ==> begin cmd := ch1[i]; isPtr[i] := true; ch1[i] := 0; for j: node do invSet[j] := shrSet[j]; end; end;
  rule ch2[i] = Empty & invSet[i] & (cmd = 2 | (cmd = 1 & exGntd)) ==> begin ch2[i] := Inv; invSet[i] := false; end;
  rule ch2[i] = Inv & !ch3[i] ==> begin ch2[i] := Empty; ch3[i] := true; d3[i] := cache[i] = E & cdata[i]; cache[i] := I; cdata[i] := false; end;
  rule ch3[i] & cmd != 0 ==> begin ch3[i] := false; shrSet[i] := false; if exGntd then mem := d3[i]; end; d3[i] := false; exGntd := false; end;
  rule cmd = 1 & isPtr[i] & ch2[i] = Empty & !exGntd ==> begin ch2[i] := GntS; d2[i] := mem; shrSet[i] := true; cmd := 0; isPtr[i] := false; end;
  rule cmd = 2 & isPtr[i] & ch2[i] = Empty & !exGntd & (BUG | forall j: node do !shrSet[j] end) ==>
    begin ch2[i] := GntE; d2[i] := mem; shrSet[i] := true; exGntd := true; cmd := 0; isPtr[i] := false; end;
  rule ch2[i] = GntS ==> begin cache[i] := S; cdata[i] := d2[i]; ch2[i] := Empty; d2[i] := false; end;
  rule ch2[i] = GntE ==> begin cache[i] := E; cdata[i] := d2[i]; ch2[i] := Empty; d2[i] := false; end;
end;
invariant forall i: node do cache[i] != I -> cdata[i] = aux end;
