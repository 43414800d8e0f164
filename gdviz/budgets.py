"""How much work gdviz spends on what the user did not ask for by name. `limits` bounds what they did ask for.

Work is counted in operations, each about a nanosecond, and never in seconds, so that every machine gives the
same answer.
"""

# The engine
CALL = 500  # the operations that fit in the time of one NumPy call
WORK_BETWEEN_CHECKS = 500_000  # a long run reports progress and checks for overflow about every millisecond
CALLS_BETWEEN_CHECKS = 30_000

# Diagnosis
RATE_TRIAL = 500_000  # trying one default rate, which the first picture waits for
CURES = 200_000_000  # trying all cures; a run that costs more than this may still be repeated twice
STEP_OVERHEAD = 5000  # the operations that fit in the time that Python spends on the simplest step
PREDICTED_ERRORS = 4_000_000  # errors worked out at once to find the exact step of arrival
EPOCH_MATRIX = 120_000  # batches × weights³ in the product behind SGD's exact limit
MEAN_SQUARE_MATRIX = 50_000_000  # rows × weights² in the covariance behind its mean-square limit
MEAN_SQUARE_WEIGHTS = 16  # that covariance has weights⁴ entries
SWEEP_WEIGHTS = 20  # the limit of one weight at a time scans the eigenvalues of some hundred matrices
MEDIAN_ROWS = 20_000  # a random sample of so many gives the residuals' spread to about 1%
REFINED_CELLS = 100_000  # extended precision is slow, and its last digits matter on small tables

# The picture
QUICK_RUN = 100_000  # below this for one run, the cures and the panel are sent with the picture
GRID_WORK = 250_000_000  # all the rates behind the slider
GRID_RECORDED = 4_000_000  # weights kept while those run
GRID_NUMBERS = 380_000  # numbers sent for them: about 2 MB, as float32 in base64
CROWD_GRID = 0.25  # the share of those rates and numbers for a crowd, which shares one network too
LIVE_NUMBERS = 150_000  # numbers sent for the live run
MAP_WORK = 400_000_000  # one map of many runs: a few seconds
MAP_RECORDED = 1_000_000  # weights kept at once while it runs
HESSIANS_WORK = 100_000_000  # the curvature along the path, in the Theory tab
WORKED_STEPS_WORK = 4_000_000  # one stretch of worked steps
WORKED_SUM_CELLS = 10_000  # on more, the worked sums come from the problem's own gradient, which is quicker
PENALTY_PATH = 5_000_000  # rows × weights × values of λ, each of which takes some fifty Newton steps
