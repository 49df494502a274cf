/* token-coherence.rm for SPIN: -DN= -DBUG=0|1. `memory` is the monitor. */
#include "each.h"

typedef Packet { unsigned tokens : 5; bit owner, valid, value }
typedef Home { unsigned tokens : 5 = N; bit owner = 1, valid = 1, value }
Packet line[N], wire[N];
Home home;
bit memory;

#define LINE line[_pid]
#define WIRE wire[_pid]
#define READ(p) assert(!p.valid || p.value == memory)
#define PASS(to) d_step { WIRE.tokens > 0 && to != _pid -> take(line[to], WIRE); READ(line[to]) }

inline give(n) {
  WIRE.tokens = n; WIRE.valid = LINE.owner; WIRE.value = LINE.owner & LINE.value; LINE.tokens = LINE.tokens - WIRE.tokens;
  if
  :: LINE.tokens == 0 -> WIRE.owner = LINE.owner; LINE.owner = 0; LINE.valid = LINE.valid & BUG; LINE.value = LINE.value & BUG
  :: else
  fi
}

inline take(p, q) {
  p.tokens = p.tokens + q.tokens; p.owner = p.owner | q.owner; p.value = (q.valid -> q.value : p.value);
  p.valid = p.valid | q.valid; q.tokens = 0; q.owner = 0; q.valid = 0; q.value = 0
}

/* Only a packet that arrives can make a read wrong: a write leaves no other cache with a token. */
active [N] proctype Cache() {
  do
  :: d_step { LINE.tokens == N -> LINE.value = !LINE.value; memory = LINE.value }
  :: d_step { WIRE.tokens == 0 && LINE.tokens > 1 -> give(1) }
  :: d_step { WIRE.tokens == 0 && LINE.tokens > 0 -> give(LINE.tokens) }
  EACH(PASS)
  :: d_step { WIRE.tokens > 0 -> take(home, WIRE) }
  :: d_step { home.tokens > 0 -> take(LINE, home); READ(LINE) }
  od
}
