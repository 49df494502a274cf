-- chain.rm for rumur. A list is a number whose lowest bit is its head. `pred` and `succ` follow from `up`.
-- The monitor is Spec, and is told when a write takes effect: as soon as the tail has it.
const N: 3;
const W: 2;
const BUG: false;

type replica: 0..N - 1; data: 0..1; seq: 0..W; list: record size: 0..W; bits: 0..(1 << W) - 1; end;

var
  chain: array [replica] of record
    up, full: boolean; pred, succ: replica; number, base: seq; carried, value: data; sent: 0..W; unacked: list;
  end;
  tail: replica;
  register: data; pending: list; committed: 0..W;

procedure push(var l: list; v: data); begin l.bits := l.bits + (v << l.size); l.size := l.size + 1; end;
procedure pop(var l: list); begin l.bits := l.bits / 2; l.size := l.size - 1; end;

procedure commit(); begin register := pending.bits % 2; pop(pending); committed := committed + 1; end;

procedure apply(r: replica; v: data); begin
  chain[r].value := v; push(chain[r].unacked, v);
  if r = tail then commit(); end;
end;

startstate begin
  clear chain; clear pending; tail := N - 1; register := 0; committed := 0;
  for r: replica do
    chain[r].up := true; chain[r].pred := r > 0 ? r - 1 : 0; chain[r].succ := r < N - 1 ? r + 1 : 0;
  end;
end;

ruleset v: data do
  rule "accept" chain[0].unacked.size < W ==> begin
    assert pending.size + committed < W "write";
    push(pending, v); apply(0, v);
  end;
end;

ruleset r: replica do alias me: chain[r] do
  rule "forward" me.sent < me.unacked.size & r != tail & !chain[me.succ].full ==> begin
    alias next: chain[me.succ] do
      next.full := true; next.number := (me.base + me.sent) % (W + 1); next.carried := (me.unacked.bits >> me.sent) % 2;
    end;
    me.sent := me.sent + 1;
  end;
  rule "receive" me.full ==> begin
    if BUG | me.number = (me.base + me.unacked.size) % (W + 1) then apply(r, me.carried); end;
    me.full := false; me.number := 0; me.carried := 0;
  end;
  rule "retire" me.up & (r = tail ? me.unacked.size > 0 : me.base != chain[me.succ].base) ==> begin
    pop(me.unacked); me.base := (me.base + 1) % (W + 1);
    if me.sent > 0 then me.sent := me.sent - 1; end;
    if r = 0 then committed := committed - 1; end;
  end;
  rule "crash" r > 0 & me.up ==> begin
    alias before: chain[me.pred] do
      before.sent := 0; before.succ := me.succ;
      if r = tail then
        tail := me.pred;
        while (chain[0].base + committed) % (W + 1) != (before.base + before.unacked.size) % (W + 1) do commit(); end;
      else
        chain[me.succ].pred := me.pred;
      end;
    end;
    clear me;
  end;
end; end;

invariant "read" chain[tail].value = register;
