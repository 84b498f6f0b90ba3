"""Model-written texts, and reading a source without a workspace."""

from conftest import CASES

from vnfake.ingest.sources import ImportOptions, open_source

A = "Uống nước lá ổi mỗi sáng chữa khỏi bệnh tiểu đường sau bảy ngày, không cần thuốc."
B = "Sở Giáo dục công bố lịch thi vào lớp mười, học sinh đăng ký trực tuyến từ tuần sau."
C = "Cầu mới qua sông sẽ thông xe vào cuối tháng, các xe tải nặng đi theo đường vòng."
FILES = CASES / "files"
SHORT_A = "Uống nước lá ổi mỗi sáng chữa khỏi bệnh tiểu đường."
GARBLED_A = A.encode().decode("latin-1")
NOON, UNIX_NOON = "2024-03-02T12:00:00+07:00", 1709355600
LABELLED = {"text": [A, B], "label": ["fake", "real"]}


def read(source, *fields, **options):
    """Each field's values, over the source's articles."""
    articles = list(open_source(source, ImportOptions(**options))[0])
    return {field: [getattr(article, field) for article in articles] for field in fields}


def report_of(source):
    articles, report = open_source(source)
    list(articles)
    return report
