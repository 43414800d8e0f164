"""The thresholds of the searches, each with its reason. Lengths are shares of the window's width."""

import numpy as np

# Floating point
ROUNDING = 64 * float(np.finfo(float).eps)  # the relative error of a loss that takes a few dozen operations
TINY = 1e-290  # smaller numbers lose digits to underflow
HUGE = 1e100  # products of a few larger numbers overflow
NEAR_OVERFLOW = 1e300  # an eigenvalue routine cannot add up larger numbers
SIGNIFICANT = 1e-9  # a smaller share of a number leaves too few of its digits to measure anything

# The trust region
MAX_STEP = 0.03  # short enough not to cross into the next basin
SEARCH_STEP = 0.3  # where any basin will do
MIN_STEP = 1e-12  # a shorter step changes only the last digits, and ends the descent
ACCEPT_RATIO = 0.2  # the share of the predicted decrease that a step must achieve; textbooks use 0 to 0.25
GROW_WITHIN = 0.3  # the radius doubles if the decrease is within this share of the predicted one
SHORT_STEP = 1e-3  # a descent with such steps is near its end, where the loss may be all rounding error
CONTRACTION = 0.9  # on the way to a stationary point, each step must be shorter than the last by this factor
WOLFE_DECREASE, WOLFE_CURVATURE = 1e-4, 0.9  # the textbook constants of a line search
CANCELLATION_RIDGE = 1e-9  # keeps nearly equal terms of a model from cancelling with huge weights

# Classifying points
STATIONARY_WITHIN = 1e-6  # Newton's method gets this close even where the Hessian is singular
PROBE_RADII = 10.0 ** np.arange(-5, 4)  # from beyond STATIONARY_WITHIN to far outside the window
LOCAL_RADIUS = 0.1  # a change of the loss that first shows further out says nothing about the point
SINGULAR = 1e-9  # a smaller ratio of eigenvalues is within the error of the point at which they were taken
WEAK_CURVATURE = 1e-5  # against the rise nearby; with less, higher derivatives decide the point's type
FLAT_GRADIENT = 1e-5  # against the loss scale; a gentler slope cannot be seen across the window
RESOLVED = 1e6  # further out than this, the weights have too few digits left to probe the loss
SAME_POINT = 1e-4  # closer points share a pixel
LINE_SPACING = 0.1  # between the points that stand for a whole line or ring of stationary points
NEARBY = 0.01  # one of PROBE_RADII: clear of rounding, and still beside the point
LEVEL_RADIUS = 1e-3  # round a true minimum, the loss has begun to rise by here
POLE_RATIO = 0.99  # ln|x| falls equally in each decade, and a bounded loss falls less in each

# Comparing minima, and framing them
TIE = 1e-12  # against a typical gap in the loss; descents to equal minima agree at least this well
NOISIER = 100  # a point whose loss is so many times less certain than the best one's does not tie with it
ASYMPTOTE_GAPS = (1e-10, 1e-6)  # against the same; a fall crosses this range slowly only on an asymptote
VISIBLE = 1e-6  # against the walls' rise; lower features do not show, even on a logarithmic height
FAR = 100  # feature lengths: more than one window can show
DEFAULT_LENGTH = 4 / 3  # for a loss with no length of its own, such as x⁴, so that its window is ±4
WINDOW_LENGTHS = 3  # half a window, in feature lengths: a Gaussian well has levelled out by then
