[M2] (lifestep) nodes=1
#R B3/S23:T6,4
#C Name: kept
4 0 0 0 0
