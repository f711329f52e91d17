from polygrade.checks import Array, Choice, Number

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

quadratic_by_elimination = Array("quadratic_by_elimination")
quadratic_by_elimination.mistake(
    "highest_power_first", [2, -7, 9], "Coefficients run from the constant upward.", credit=0.75
)
quadratic_by_elimination.mistake(
    "evenly_spaced_x",
    [16, -17.5, 5.5],
    "Look at the third point again: its x is not 3.",
    credit=0.5,
)

eight_point_behaviours = Choice("eight_point_behaviours", "ABCD", ordered=True)
eight_point_behaviours.mistake(
    "parabola_turns_twice", ["C", "B", "D", "A"], "How many times can a parabola turn?"
)
eight_point_behaviours.mistake(
    "exact_and_undetermined_swapped",
    ["D", "A", "C", "B"],
    "For each of the two high degrees, compare the number of parameters with the number of points.",
)
eight_point_behaviours.mistake(
    "exact_taken_for_good",
    ["B", "A", "D", "C"],
    "A curve that hits every noisy point has copied the noise too.",
)

panel_verdicts = Choice("panel_verdicts", "ABC", ordered=True)
panel_verdicts.mistake(
    "smoothest_taken_for_best",
    ["A", "C", "B"],
    "A smooth curve can still be too stiff. Look for long runs of points on one side of it.",
)
panel_verdicts.mistake(
    "closest_taken_for_best",
    ["C", "B", "A"],
    "The curve closest to the points need not be the best. Look between the points.",
)
panel_verdicts.mistake(
    "under_and_over_swapped", ["B", "A", "C"], "To underfit is to be too stiff for the data."
)

highest_unique_degree = Number("highest_unique_degree")
highest_unique_degree.mistake(
    "counted_every_row", 11, "A repeated x repeats a row of Φ. Does that pin down anything new?"
)
highest_unique_degree.mistake(
    "counted_parameters", 5, "That is a number of parameters. Which degree has that many?"
)
