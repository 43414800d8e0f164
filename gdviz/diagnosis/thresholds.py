"""Every threshold behind a verdict, with its reason. None of them is in the data's units.

A gap is E − E*. A height is a gap as a multiple of the start's, or of the loss scale if that is larger.
"""

# At the optimum
GAP_SHARE = 1e-6  # of the start's gap
LOSS_SCALE_SHARE = 1e-4  # of the problem's loss scale, since a far start makes the other tests too easy
OWN_LOSS_SHARE = 0.005  # of the optimum's own loss, in a fit that is not quadratic
EXACT_FIT = 1e-14  # of the loss scale: below this, the optimum's loss is only rounding error
DISTANCE_SHARE = 1e-3  # of the start's distance: the loss can fall a millionfold with the line still wrong
WEIGHT_SHARE = 0.1  # of each weight's own optimum, so that a large weight cannot hide a wrong small one
NO_SIZE = 1e-10  # of the start's distance: a weight this small at both ends has no size to compare with
CLOSE = 1e-6  # of the window: on a plateau the loss is level to the last digit far from any minimum
SAME_LOSS = 1e-7  # of the fall from the start: minima that differ by less are equally good
STAY = 10  # steps at the optimum that count as staying, where nothing proves that it will
BURST = 100  # times the gap that counts as arrived: more than a run that hovers at the threshold shows

# At the limit of the rate
ON_EXACT_LIMIT = 1e-12  # what rounding can do to a rate that is typed as the exact limit
ON_SCANNED_LIMIT = 1e-8  # a limit that is found by scanning has nine digits

# At rest
NEXT_TO_NOTHING = 1e-5  # of a weight's start, or of the largest weight: beyond the digits that are shown
FAR_AWAY = 100  # windows: that far down a bottomless valley, the landscape is too fine to probe
LEVEL_AXIS = 1e-12  # of the largest curvature
PLATEAU_GAIN = 0.01  # of what is left to gain, won by crossing the whole window at the present slope
PLATEAU_STEP = 1e-3  # of the window: a longer step is not stuck
IN_A_DIP = 0.02  # of the window: this close to a minimum, a small slope is no plateau

# How the loss moves, from one quarter of the run to the next
LONG = 30  # steps that it takes to tell a habit from a passing phase
FIRST_STEPS = 4  # fewer say little about a solver that has a memory
RISE = 1e-9  # of the loss: a smaller rise is rounding error
CLEAR_GAIN = 0.7  # a quarter's gap against the best earlier one: more than bouncing gives by chance
STEADY_GAIN = 0.98  # the same for a gain that is repeated in every quarter
SPENT = 0.1  # of the first rate: a schedule that runs out has less than this share of its way left
CRAWL = 1000  # times the steps taken, still to go

# Heights
HIGH = 2  # above this, a run is not closing in, whichever way its loss moves
CLIMBING_HEIGHT, CLIMB = 10, 1.2  # that high, and growing by this factor in every quarter
BLOWN_UP = 1e3  # no bouncing in a bowl gets this high
NOISE_SPIKE = 1e6  # but SGD just above its mean-square limit can, and comes back

# Loops and noise
LONGEST_LOOP = 32  # steps; a longer loop is reported as bouncing
LOOP_CLOSES = 1e-5  # of one step's length
CROSSINGS = 3  # times its own range that a run travels in its second half, if it goes to and fro
DRIFT = 1.5  # standard deviations that the centre of a cloud may move in a quarter
CENTRED = 2  # standard deviations from the target to the centre of a cloud that surrounds it
FORGOTTEN = 0.3  # of the cloud's size: what may be left of the start's error
NOISE_HEIGHT = 0.5  # a cloud above this has gained too little to be called a floor
SHALLOW_CLOUD = 0.1  # of the drop to the best minimum: such a cloud will not spill over soon

# Causes
NARROW = 100  # the condition number from which the valley's shape matters more than the rate
LEAST_EIGENVALUE = 1e-14  # an eigenvalue below this share of the largest is lost in rounding
FAR_ROW_SHARE, FAR_ROW_SQUARES = 0.85, 50  # one row's share of a column's variance, or its squared z-score
FAR_ROW_LENGTH = 5  # its squared length against the next row's: then it alone sets what SGD can bear
OUTLIER, OUTLIER_SHARE = 5, 0.6  # robust standard deviations, and the share of the RSS that such rows make
UNITS = 8  # a column this much larger or smaller than the column of ones makes κ about 64 or more
OFFSET, OFFSET_SIZE = 1.5, 5  # standard deviations from zero, and a size from which that narrows the valley
CORRELATION = 0.95  # from here, two columns alone make κ about 40 or more
SCALES = 30  # how much more strongly one weight acts than another, for a κ of about 1,000
DEAD = 1e-10  # of a weight's curvature at the optimum
TIMID = 50  # times below the local limit, a rate is to blame for a slow run
CLIPPED_HARD = 3  # times its limit: clipping such a gradient slows the run noticeably
OVERFITTING = 1.1  # times its lowest value: a validation loss has clearly turned upwards
