-- Properties of Leader.rm:Impl.

inv "one_leader" forall i in id : leader[i] => i = 1;
ctl "stays_elected" AG (leader[1] => AG leader[1]);
ltl "elects" F leader[1] with fair atom Node;
