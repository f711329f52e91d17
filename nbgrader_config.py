c = get_config()

c.CourseDirectory.course_id = "polynomial_regression"

# Seconds that one cell, or one exercise's hidden checks, may compute or sleep.
c.Execute.timeout = 10

# Stock nbgrader commands and formgrader's buttons take the same route as polygrade.
c.Autograde.sanitize_preprocessors = []
c.Autograde.autograde_preprocessors = ["polygrade.stock.Grade"]
c.GenerateAssignment.preprocessors = ["polygrade.stock.Release"]
c.GenerateFeedback.preprocessors = [
    "polygrade.stock.HideRubrics",
    "nbgrader.preprocessors.GetGrades",
    "nbconvert.preprocessors.CSSHTMLHeaderPreprocessor",
]
