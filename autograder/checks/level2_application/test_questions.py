from polygrade.checks import Array, Choice, Number

try_design_rows = Array("try_design_rows", practice=[[1, 1, 1], [1, 2, 4], [1, 3, 9]])
try_design_rows.mistake(
    "columns_reversed", [[1, 1, 1], [4, 2, 1], [9, 3, 1]], "The powers run upward, from x⁰."
)
try_design_rows.mistake(
    "transposed", [[1, 1, 1], [1, 2, 3], [1, 4, 9]], "Each example has a row, not a column."
)
try_design_rows.mistake(
    "no_column_of_ones", [[1, 1, 1], [2, 4, 8], [3, 9, 27]], "The first column is x⁰, not x¹."
)
try_design_rows.mistake(
    "uses_targets", [[1, 2, 4], [1, 3, 9], [1, 6, 36]], "These are powers of y. Φ is made from x."
)

try_predictions = Array("try_predictions", practice=[2, 0, 6])
try_predictions.mistake(
    "coefficients_reversed", [1, 0, 21], "The 2 is the constant; it does not multiply x²."
)
try_predictions.mistake("sign_lost", [2, 6, 30], "The middle term is subtracted.")

try_power_ranges = Array("try_power_ranges", practice=[[1, 100], [1, 10_000], [1, 1_000_000]])
try_power_ranges.mistake(
    "times_ten",
    [[1, 100], [1, 1000], [1, 10_000]],
    "Each power multiplies by x again, and x goes up to 100.",
)

try_why_scale = Choice("try_why_scale", "ABCD", practice="C")
try_why_scale.mistake(
    "more_curves", "A", "A shift or stretch of a column can be undone by the parameters."
)
try_why_scale.mistake("removes_noise", "B", "The noise is in y, and scaling leaves y alone.")
try_why_scale.mistake("fewer_parameters", "D", "Every column is still there, with its parameter.")

try_z_scores = Array("try_z_scores", decimals=3, practice=[-1.342, -0.447, 0.447, 1.342])
try_z_scores.mistake(
    "sample_deviation", [-1.162, -0.387, 0.387, 1.162], "For σ, divide by m, not by m − 1."
)
try_z_scores.mistake("divides_by_variance", [-0.6, -0.2, 0.2, 0.6], "You divided by σ², not σ.")

try_mse_by_hand = Number("try_mse_by_hand", decimals=2, practice=11 / 3)
try_mse_by_hand.mistake("sum_for_mean", 11, "This is the sum of the squares, not their mean.")
try_mse_by_hand.mistake("absolute_error", 1.67, "Square each error before you average.")
try_mse_by_hand.mistake("half_the_mean", 1.83, "The MSE has no factor of ½.")

cubic_design_rows = Array("cubic_design_rows")
cubic_design_rows.mistake(
    "columns_reversed",
    [[-8, 4, -2, 1], [27, 9, 3, 1], [125, 25, 5, 1]],
    "The powers run upward, from x⁰.",
    credit=0.75,
)
cubic_design_rows.mistake(
    "no_column_of_ones",
    [[-2, 4, -8, 16], [3, 9, 27, 81], [5, 25, 125, 625]],
    "The first column is x⁰, not x¹.",
    credit=0.5,
)
cubic_design_rows.mistake(
    "negative_square",
    [[1, -2, -4, -8], [1, 3, 9, 27], [1, 5, 25, 125]],
    "A square is never negative. Python reads -2**2 as -(2**2).",
    credit=0.75,
)

cubic_predictions = Array("cubic_predictions")
cubic_predictions.mistake(
    "square_for_cube", [21, 5, 11], "The last term has x³. This model has no x² term.", credit=0.25
)
cubic_predictions.mistake(
    "cube_loses_sign", [29, 5, 47], "An odd power of a negative number is negative.", credit=0.5
)
cubic_predictions.mistake(
    "double_negative", [-19, 5, 47], "Subtracting a negative number adds to the total.", credit=0.5
)

power_ranges = Array("power_ranges")
power_ranges.mistake(
    "endpoints_only",
    [[-20, 10], [100, 400], [-8000, 1000]],
    "You tried only the ends of the interval. Sketch x² between them.",
    credit=0.5,
)
power_ranges.mistake(
    "endpoints_in_order",
    [[-20, 10], [400, 100], [-8000, 1000]],
    "Squaring does not keep numbers in order. Sketch x² over the interval.",
    credit=0.5,
)
power_ranges.mistake(
    "negative_square",
    [[-20, 10], [-400, 100], [-8000, 1000]],
    "A square is never negative.",
    credit=0.5,
)

scaling_claims = Choice("scaling_claims", "ABCDE", many=True)
scaling_claims.mistake(
    "scaling_decorrelates", "ABE", "Shifting and stretching columns does not change a correlation."
)
scaling_claims.mistake("scales_the_ones", "BCE", "What is σ for a column of equal values?")
scaling_claims.mistake(
    "scaling_fits_better", "BDE", "Scaled or not, the columns describe the same set of curves."
)

z_scores_by_hand = Array("z_scores_by_hand", decimals=3)
z_scores_by_hand.mistake(
    "sample_deviation",
    [-0.880, -0.660, 0.220, 1.320],
    "For σ, divide by m, not by m − 1.",
    credit=0.75,
)
z_scores_by_hand.mistake(
    "divides_by_variance", [-0.258, -0.194, 0.065, 0.387], "You divided by σ², not σ.", credit=0.5
)
z_scores_by_hand.mistake(
    "signs_flipped",
    [1.016, 0.762, -0.254, -1.524],
    "A value below the mean has a negative score.",
    credit=0.5,
)

mse_by_hand = Number("mse_by_hand", decimals=2)
mse_by_hand.mistake(
    "sum_for_mean", 14, "This is the sum of the squares, not their mean.", credit=0.5
)
mse_by_hand.mistake("root_of_mse", 1.87, "This is the root of the mean squared error.", credit=0.5)
mse_by_hand.mistake("half_the_mean", 1.75, "The MSE has no factor of ½.", credit=0.75)
mse_by_hand.mistake(
    "divides_by_m_minus_one", 4.67, "Every point counts, even one with no error.", credit=0.75
)
mse_by_hand.mistake("absolute_error", 1.5, "Square each error before you average.", credit=0.25)
