def queue = Relay/queue
inv "bounded" size(queue) <= 2 & (count x in queue : x >= 0) <= size(queue);
inv "timed" running(Relay/wait) <=> size(queue) > 0;
inv "natural" forall x in Relay/seen : x >= 0;
inv "positive" forall x in queue : x > 0;
inv "noted" get? & get' >= 0 => get' in Relay/seen;
step "in_order" get? => get' = head(queue);
inductive "no_minus" ~(-1 in Relay/seen);
inductive "empty" size(queue) = 0 => queue = empty;
never_stuck "alive";
ltl "passed" G (put? & put' is Data & ~full? => F (get? | put' = Reset));
ltl "each" G (forall x in queue : F (get' = x | put' is Reset));
ctl "possible" AG EF (get' = -1);
ltl "first" ~(get' = 0) & G (put' = Data(2) => X ~(put' = Data(1)));
