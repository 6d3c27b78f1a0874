~Version
VERS.  2.0 : CWLS log ASCII standard
WRAP.  NO  : one line for each depth
~Well
STRT.FT  5100.0  : first depth
STOP.FT  5185.0  : last depth
STEP.FT  5.0     : step
NULL.    -999.25 : no value
WELL.    East    : an invented well
~Curve
DEPT.FT  : true vertical depth
PERM.MD  : horizontal permeability
PHIE.V/V : effective porosity
~ASCII
5100.0   132.5  0.204
5105.0   231.9  0.218
5110.0   146.7  0.206
5115.0   305.3  0.224
5120.0   230.5  0.217
5125.0   235.4  0.218
5130.0   426.7  0.233
5135.0 -999.25 -999.25
5140.0   176.9  0.211
5145.0   181.3  0.211
5150.0   165.3  0.209
5155.0    96.6  0.196
5160.0   100.6  0.197
5165.0    58.1  0.183
5170.0    69.3  0.187
5175.0    72.6  0.189
5180.0    63.5  0.185
5185.0    72.5  0.189
