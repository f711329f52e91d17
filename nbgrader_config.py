c = get_config()

c.CourseDirectory.course_id = "polynomial_regression"

# Seconds that one cell, or one exercise's hidden checks, may compute or sleep.
c.Execute.timeout = 10

# Whether each student gets their own numbers in the graded questions.
c.Polygrade.own_numbers = False

# Stock nbgrader commands and formgrader's buttons take the same route as polygrade.
c.GenerateAssignment.preprocessors = ["polygrade.stock.Release"]
c.ExchangeFactory.collect = "polygrade.stock.Collect"
c.Autograde.exporter_class = "polygrade.stock.GradeAll"
c.GenerateFeedback.preprocessors = ["polygrade.stock.HideRubrics"]
c.ExchangeFactory.release_feedback = "polygrade.stock.ReleaseFeedback"
