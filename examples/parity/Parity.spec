-- Properties of Parity.rm:Impl.

never_stuck "runs_on";
ctl "either_result" AG (EF result & EF ~result);
ltl "reports_for_ever" (G F ack) & (G F ~ack) with fair atom Client, Join, Root;
