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
