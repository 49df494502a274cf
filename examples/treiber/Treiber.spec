-- Properties of Treiber.rm:Impl.
def popping(t) = history' = Call(t, Pop)
def returns(t) = history' is Return & history'.by = t

fair process Thread;

-- While a pop is under way, some call returns.
ltl "lock_free" forall t in thread : (popping(t) ~> history' is Return);

-- But it need not be that one.
ltl "wait_free" forall t in thread : (popping(t) ~> returns(t));
