/* raymond.rm for SPIN: -DN= -DBUG=0|1. The message N is the privilege, and any other a request from that node.
   `users` is the monitor. */
chan inbox[N] = [4] of { byte };
byte users;

active [N] proctype Node() {
  chan queue = [4] of { byte };
  byte holder = (_pid == 0 -> 0 : (_pid - 1) / 2), m;
  bit using, wants, asked;
  do
  :: d_step { !using && !wants -> wants = 1; queue!_pid }
  :: d_step { using -> using = 0; users-- }
  :: d_step {
       holder == _pid && !using && nempty(queue) -> queue?m; asked = 0;
       if
       :: m == _pid -> assert(users == 0); users++; using = 1; wants = 0
       :: else -> assert(len(inbox[m]) < 4); inbox[m]!N
       fi;
       holder = (!BUG || len(queue) < 2 -> m : holder); m = 0
     }
  :: d_step { holder != _pid && !asked && nempty(queue) -> assert(len(inbox[holder]) < 4); inbox[holder]!_pid; asked = 1 }
  :: d_step {
       inbox[_pid]?m ->
       if :: m == N -> holder = _pid :: else -> assert(len(queue) < 4); queue!m fi;
       m = 0
     }
  od
}
