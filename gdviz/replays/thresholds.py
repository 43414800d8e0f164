"""The numbers that decide whether a rule explains a log, each with its reason."""

# How exact a log is
FLOAT32 = 2.0**-23  # any log may come from single precision, whatever its type is now
DOUBLE = 1e-13  # unless it has this many digits, and numbers that float32 cannot hold
STEP_SHARE = 2e-5  # a float32 gradient sums many rows
ADAPTIVE_STEP_SHARE = 2e-3  # libraries differ in the size of ε, and in where it stands
LOSS_SHARE = 2e-4  # a float32 loss is a sum of many rows, each the difference of larger numbers
JITTERS = 12  # copies of the log, moved within its precision, that show how far a prediction may be off
MARGIN = 3.0  # the true error may be this many times the largest that those copies show
VAGUE = 0.02  # a prediction less sure than this share of the way travelled would fit anything
CLEAR = 20.0  # a move of so many times the log's precision has a direction that can be trusted
COARSE = 3000  # a path that spans fewer roundings than this is drawn with few digits
SETTLED = 0.002  # a distance of this share of the weights, or a move of this share of the largest, is nothing
STRAIGHT = 0.003  # a path whose moves stray less than this share from one line shows no turn
ROUGH = 0.2  # of a move. Batches leave at least this to chance, and a rule on all the rows seldom a tenth.
SMOOTH = 0.001  # of a move. Even whole epochs of shuffled batches leave ten times this.
ROUGH_ROWS = 100  # the last rows that show it
ARRIVED = 0.1  # of the first gap; a log that gets this low under some columns was made with those or similar
AT_REST = 0.001  # of the first gap; below this, the columns under which it ends lowest are chance
SLOW_RATE = 1e-3  # times 1 / L. A log that shows no step even of this rate is taken not to hold the steps.

# Fitting a rule
HEAD = 8  # rows of a full log that the search uses; a thinned log needs fewer
CHECKS = (64, 10**9)  # then the rule is checked on so many rows, so that a wrong one is dropped early
FAR = 0.1  # a single step that is off by this share of the first move is not mended by other numbers
EITHER_ORDER = 0.01  # first rows that fit this well may fit in another order of the columns too
ROUNDER = 0.003  # rounder numbers may add this to the mean squared miss, in tolerances
EXACT = 1e-9  # a smaller mean squared miss is no rounding of the log at all
HOPELESS = 50.0  # a misfit of so many tolerances is not mended by a closer fit
FAR_CLOSER = 30.0  # a correct run is never so many times nearer to a mistake than to its own rule
LARGEST_BETA = 0.995  # above this, momentum cannot be told from a gradient that is never reset
STRONGEST_DECAY = 0.2  # of a weight, in one step. Code that takes all of it has overwritten the weights.
SAME_RATE = 0.02  # rates within this share are the same rate, as people round them
UNEVEN_RATE = 0.02  # between two rows of a thinned log, a changing rate bends the path by about this share

# Mini-batches in an unknown order, which only statistics can judge
FEWEST_STEPS = 8
TESTED_STEPS = 300  # enough for the estimates to settle
TESTED_WEIGHTS = 6  # a covariance of more would need many more steps or simulated runs
SURE = 4.0  # standard errors that a mistake must stand out by
UNEVEN_NOISE = 12.0  # the noise along one direction, against another's, as a multiple of what batches give
PREDICTABLE = 0.01  # the past leaves at least this share of a change of pace to chance
STEADY = 0.05  # its typical square, in either half of the log, is at least this share of its mean square
DRIFT = 0.5  # batches are drawn afresh, so their noise hardly correlates from step to step
LIKELIER = 0.3  # per number, in nats: noise that is this much likelier without batches is not from batches
SPREAD = (0.1, 3.0)  # the squared distance from simulated runs, as a multiple of their own variance

# Work, in the operations of `gdviz.budgets`
SEARCH = 2_500_000_000  # all the rules together, however large the problem
STAGE = 35_000_000  # one family of the rarer rules, so that a log that none explains takes about ten of these
SMALL_PROBLEM = 10_000  # a stage gets as much again for each such cost of a gradient
THINNED = 3  # and up to so many times as much for a log that skips steps
SECOND_OPINION = 120_000_000  # looking for a rarer correct rule that fits, after a mistake has
ROW_GRADIENTS = 4_000_000  # numbers held when each row's own gradient is compared with the steps
EPOCH_UPDATES = 1500  # updates in one simulation of shuffled batches
