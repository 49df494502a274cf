-- Properties of Network.rm:Counted. Block 0 comes only once the numbers wrap, so the counts are good until then.

-- No more blocks are sent twice than there were timeouts.
inv "no_doubling" copies[0] = 0 => (count n in number : copies[n] > 1) <= timeouts;

-- Only for the original rule: after one timeout, every block goes twice.
reachable "doubling" timeouts = 1 & copies[0] = 0 & (forall n in (1..NUMBERS - 1) : copies[n] = 2);
