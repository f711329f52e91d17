from polygrade.checks import Array, Choice

try_three_point_theta = Array("try_three_point_theta", practice=[3, -2, 1])
try_three_point_theta.mistake(
    "highest_power_first", [1, -2, 3], "Coefficients run from the constant upward."
)
try_three_point_theta.mistake("the_targets", [2, 3, 6], "These are the y values. Solve for θ.")

try_five_point_behaviours = Choice(
    "try_five_point_behaviours", "ABC", ordered=True, practice=["B", "C", "A"]
)
try_five_point_behaviours.mistake(
    "exact_taken_for_good",
    ["B", "A", "C"],
    "Count the parameters of degree 4. How much freedom is left to ignore the noise?",
)

try_curve_verdicts = Choice("try_curve_verdicts", "ABC", ordered=True, practice=["C", "A", "B"])
try_curve_verdicts.mistake(
    "closest_taken_for_best",
    ["B", "A", "C"],
    "The curve closest to the points need not be the best. Look between the points.",
)
try_curve_verdicts.mistake(
    "under_and_over_swapped", ["A", "C", "B"], "To underfit is to be too stiff for the data."
)
