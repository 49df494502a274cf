-- Properties of Network.rm:Pair.

-- Timers run out. The users and the channels bring their own fairness.
fair action resend, finish, expire, delayed;

ltl "both_close" F G (client = Closed & server = Closed);
