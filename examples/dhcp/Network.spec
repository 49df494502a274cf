-- What clients that share one address should achieve: for Network.rm, Network-2.0pl5.rm and
-- RfcNetwork.rm. properties.md has the results.

inv "exclusive" forall i in client : forall j in client : i < j => ~(using[i] & using[j]);

inv "leased" forall i in client : using[i] => holder = i & age != free;

ctl "can_always_bind" forall i in client : AG EF using[i];
