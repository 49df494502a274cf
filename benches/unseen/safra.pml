/* safra.rm for SPIN: -DN= -DBUG=0|1. All steps but the last are steps of Spec by their text. Sets are bit masks. */
#include "each.h"
#ifndef K
#define K 1
#endif
#define ME (1 << _pid)
#define SEND(to) d_step { (busy & ME) && balance < K && to != _pid && !(mail & (1 << to)) -> mail = mail | (1 << to); balance++ }
#define CONCLUSIVE (!stained && !black && sum + balance == 0)

short busy = (1 << N) - 1, mail, sum;
byte at;
bit stained = 1;

active [N] proctype Node() {
  short balance;
  bit black;
  do
  EACH(SEND)
  :: d_step { (mail & ME) && balance > -K -> mail = mail & ~ME; balance--; busy = busy | ME; black = !BUG }
  :: d_step { busy & ME -> busy = busy & ~ME }
  :: d_step { _pid == 0 && at == 0 && !CONCLUSIVE -> at = N - 1; sum = 0; stained = 0; black = 0 }
  :: d_step { _pid != 0 && at == _pid && !(busy & ME) -> sum = sum + balance; stained = stained | black; black = 0; at-- }
  :: d_step { _pid == 0 && at == 0 && CONCLUSIVE && !(busy & ME) -> assert(!busy && !mail) }
  od
}
