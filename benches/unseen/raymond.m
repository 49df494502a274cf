-- raymond.rm for rumur. The message N is the privilege, and any other a request from that node.
const N: 3;
const BUG: false;

type node: 0..N - 1; message: 0..N; fifo: record size: 0..4; at: array [0..3] of message; end;

var nodes: array [node] of record using, wants, asked: boolean; holder: node; queue, inbox: fifo; end;

procedure push(var f: fifo; m: message); begin f.at[f.size] := m; f.size := f.size + 1; end;
procedure pop(var f: fifo); begin
  for i: 0..2 do f.at[i] := f.at[i + 1]; end;
  f.at[3] := 0; f.size := f.size - 1;
end;

startstate begin clear nodes; for i: 1..N - 1 do nodes[i].holder := (i - 1) / 2; end; end;

ruleset i: node do alias me: nodes[i] do
  rule "want" !me.using & !me.wants ==> begin me.wants := true; push(me.queue, i); end;
  rule "leave" me.using ==> begin me.using := false; end;
  rule "assign" me.holder = i & !me.using & me.queue.size > 0 ==> var first: node; begin
    first := me.queue.at[0]; pop(me.queue); me.asked := false;
    if first = i then
      assert forall j: node do !nodes[j].using end "mutex";
      me.using := true; me.wants := false;
    else
      push(nodes[first].inbox, N);
    end;
    if !BUG | me.queue.size < 2 then me.holder := first; end;
  end;
  rule "ask" me.holder != i & me.queue.size > 0 & !me.asked ==> begin push(nodes[me.holder].inbox, i); me.asked := true; end;
  rule "deliver" me.inbox.size > 0 ==> begin
    if me.inbox.at[0] = N then me.holder := i; else push(me.queue, me.inbox.at[0]); end;
    pop(me.inbox);
  end;
end; end;
