"""Loopback servers that mimic the three sites, with model-written text."""

import json
import random
import re
import time
from collections import Counter
from datetime import UTC, datetime, timedelta, timezone
from http.server import BaseHTTPRequestHandler

ZONE = timezone(timedelta(hours=7))
NEWEST = datetime(2023, 6, 30, 21, 30, tzinfo=ZONE)
PER_PAGE = 4
SYLLABLES = (
    "người dân xã huyện tỉnh sáng nay đã cùng nhau sửa lại con đường cầu chợ trường học sau trận "
    "mưa lớn giá lúa tăng nhẹ đội bóng thắng ba bàn bác sĩ khuyên nghỉ ngơi hội làng mở sớm hơn "
    "mọi năm khách đến đông thuyền về bến cá tươi vườn cam chín rộ thợ gốm giữ nghề xưa"
)


class Story:
    """Story ``n`` of a site: four a day, newest first, sport and law in turn."""

    def __init__(self, site, n, paragraphs=3):
        self.n = n
        self.title = f"Chuyện số {n} của {site}"
        self.time = NEWEST - timedelta(days=n // 4, hours=n % 4 * 7)
        self.slug, self.category = (("the-thao", "Thể thao"), ("phap-luat", "Pháp luật"))[n % 2]
        draw = random.Random(f"{site} {n}")
        self.lead, *self.body = (
            " ".join(draw.choices(SYLLABLES.split(), k=30)).capitalize() + "."
            for _ in range(paragraphs + 1)
        )

    @property
    def text(self):
        return "\n".join([self.lead, *self.body])


def page(head, body):
    menu = "<nav><a href='/'>Trang chủ</a></nav>"
    return f"<html><head><meta charset=utf-8>{head}</head><body>{menu}{body}</body></html>"


def meta(name, content):
    return f'<meta name="{name}" property="{name}" content="{content}">'


def paragraphs(story, attributes=""):
    return "".join(f"<p {attributes}>{line}</p>" for line in story.body)


class Site:
    """``routes`` overrides a path with text, a (status, headers, body) or a function."""

    name = origin = ""

    def __init__(self, size=24):
        self.size = size
        self.routes = {}
        self.log = []
        self.edit = lambda html: html
        self.address = ""

    def story(self, n):
        return Story(self.name, n)

    def url(self, n):
        return self.origin + self.path(n)

    def hits(self):
        return Counter(path for path, _, _ in self.log)

    def articles_fetched(self):
        return [path for path, _, _ in self.log if "/chuyen-" in path]

    def section(self, slug, number):
        numbers = range(self.size)[{"the-thao": 0, "phap-luat": 1}.get(slug, self.size) :: 2]
        return numbers[(number - 1) * PER_PAGE : number * PER_PAGE]

    def answer(self, path):
        if found := re.match(r"/chuyen-(\d+)-", path):
            return self.edit(self.article(self.story(int(found[1]))))
        return page("", "<h1>Trang chủ</h1>") if path == "/" else self.listing(path)

    def listing(self, path):
        return None

    def handler(self):
        site = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def do_GET(self):
                site.log.append((self.path, time.monotonic(), self.headers))
                reply = site.routes.get(self.path) or site.answer(self.path) or (404, {}, "")
                if callable(reply) and (reply := reply(self)) is None:
                    self.close_connection = True
                    return
                self.send(*(reply if isinstance(reply, tuple) else (200, {}, reply)))

            def send(self, status, headers, body):
                body = body.encode() if isinstance(body, str) else body
                self.send_response(status)
                for name, value in ({"Content-Length": len(body)} | headers).items():
                    if value is not None:
                        self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(body)

            def handle(self):
                try:
                    super().handle()
                except OSError:
                    return  # the client hung up, as some tests make it do

            def log_message(self, *_):
                pass

        return Handler


class VnExpress(Site):
    name, origin = "vnexpress", "https://vnexpress.net"

    def path(self, n):
        return f"/chuyen-{n}-{4600000 + n}.html"

    def article(self, story):
        return page(
            f"<title>{story.title} - VnExpress</title><link rel=canonical href={self.url(story.n)}>"
            + meta("its_publication", int(story.time.timestamp())),
            f"""<ul class=breadcrumb><li><a href=/x>{story.category}</a><li><a href=/y>Tin</a></ul>
            <h1 class=title-detail></h1><h1 class=title-detail>{story.title}</h1>
            <p class=description><span class=location-stamp>Huế</span>{story.lead}</p>
            <article class=fck_detail>{paragraphs(story, "class=Normal")}
            <figure class=tplCaption><figcaption>Bến cá. Ảnh: Thu Lan</figcaption></figure>
            <p class=Normal style="text-align: right;"><strong>Thu Lan</strong> (tổng hợp)</p>
            <ul class="list-news hidden"><li>Một tin khác</li></ul></article>""",
        )

    def listing(self, path):
        if day := re.fullmatch(r"/category/day/cateid/(\d+)/fromdate/(\d+)/todate/(\d+)/.*", path):
            slug = {"1002565": "the-thao", "1001007": "phap-luat"}.get(day[1])
            stories = (story for story in map(self.story, range(self.size)) if story.slug == slug)
            return self.cards(
                s.n for s in stories if int(day[2]) <= s.time.timestamp() <= int(day[3])
            )
        if found := re.fullmatch(r"/([a-z-]+?)(?:-p(\d+))?", path):
            number = int(found[2] or 1)
            onward = f"<a class='btn-page next-page' href=/{found[1]}-p{number + 1}></a>"
            return self.cards(self.section(found[1], number), onward)
        return None

    def cards(self, numbers, onward=""):
        card = "<article class=item-news><h3 class=title-news><a href={}>Tin</a></h3></article>"
        return page("", "".join(card.format(self.url(n)) for n in numbers) + onward)


class TuoiTre(Site):
    name, origin = "tuoitre", "https://tuoitre.vn"

    def path(self, n):
        return f"/chuyen-{n}-{self.story(n).time:%Y%m%d}{n:09}.htm"

    def article(self, story):
        *main, boxed = story.body
        return page(
            meta("article:published_time", story.time.isoformat())
            + meta("article:section", story.category)
            + meta("dable:author", "VĂN BÌNH;HẢI YẾN⭐"),
            f"""<h1 class=detail-title>{story.title}</h1>
            <h2 class=detail-sapo>TTO - {story.lead}</h2>
            <div class=detail-content data-role=content><p>{"</p><p>".join(main)}</p>
            <div class=VCSortableInPreviewMode type=RelatedOneNews><p>Một tin khác</p></div>
            <div class=VCSortableInPreviewMode type=content><div><p>{boxed}</p></div></div>
            <div class=readmore-body-box>Về trang Chủ đề</div></div>""",
        )

    def listing(self, path):
        if path == "/sitemaps/index.rss":
            files = ["video-2023-6", "2023-6-26-31", "2023-6-21-25", "2011-1-1-5"]
            entry = f"<sitemap><loc>{self.origin}/StaticSitemaps/sitemaps-{{}}.xml</loc></sitemap>"
            return self.xml("sitemapindex", map(entry.format, files))
        if days := re.fullmatch(r"/StaticSitemaps/sitemaps-2023-6-(\d+)-(\d+)\.xml", path):
            entries = (
                f"<url><loc>{self.url(s.n)}</loc><lastmod>{s.time:%FT%R}+07:00</lastmod></url>"
                for s in map(self.story, range(self.size))
                if int(days[1]) <= s.time.day <= int(days[2])
            )
            return self.xml("urlset", entries)
        if more := re.fullmatch(r"/timeline/(\d+)/trang-(\d+)\.htm", path):
            slug = {"1209": "the-thao", "6": "phap-luat"}.get(more[1])
            return self.cards(self.section(slug, int(more[2])))
        return page("", self.cards(self.section(path[1:-4], 1))) if path[-4:] == ".htm" else None

    def cards(self, numbers):
        links = (f"<a class=box-category-link-title href={self.path(n)}>Tin</a>" for n in numbers)
        return "".join(links) or " "

    def xml(self, root, entries):
        space = "http://www.sitemaps.org/schemas/sitemap/0.9"
        return f'<?xml version="1.0"?><{root} xmlns="{space}">{"".join(entries)}</{root}>'


class BaoMoi(Site):
    """``copies`` maps a story's number to the (site, number) that it republishes."""

    name, origin = "baomoi", "https://baomoi.com"

    def __init__(self, size=24):
        super().__init__(size)
        self.copies = {}

    def path(self, n):
        return f"/chuyen-{n}-c{52000000 + n}.epi"

    def article(self, story):
        original = f"https://www.baoque.example/tin-{story.n}.html"
        if story.n in self.copies:
            site, n = self.copies[story.n]
            story, original = site.story(n), site.url(n)
            story.lead = f"Huế - {story.lead}"
        blocks = [{"type": "text", "content": f"<em>{line}</em>"} for line in story.body]
        return self.next_page(
            "<p class='text body-author'>Mai Chi</p>",
            title=story.title,
            description=story.lead,
            date=int(story.time.timestamp()),
            category={"name": story.category},
            publisher={"name": "Báo Quê"},
            originalUrl=original,
            bodys=[*blocks, {"type": "image", "content": "https://img.example/1.jpg"}],
        )

    def listing(self, path):
        if not (found := re.fullmatch(r"/([a-z-]+)(?:/trang(\d+))?\.epi", path)):
            return None
        numbers = self.section(found[1], int(found[2] or 1))
        items = [{"url": f"{self.path(n)}#|hotnews|index0"} for n in numbers]
        return self.next_page(sections=[{"items": [*items, {"id": "ad"}, {"url": "/x-t1.epi"}]}])

    def next_page(self, markup="", **content):
        data = json.dumps({"props": {"pageProps": {"resp": {"data": {"content": content}}}}})
        return page("", f"{markup}<script id=__NEXT_DATA__ type=application/json>{data}</script>")


class Blog(Site):
    """A site that has no bundled profile."""

    name = "blog"

    def path(self, n):
        return f"/chuyen-{n}-hay"

    def url(self, n):
        return self.address + self.path(n)

    def article(self, story):
        return page(
            f"<title>{story.title} | Báo Quê</title>"
            + meta("description", story.lead)
            + meta("article:published_time", story.time.astimezone(UTC).isoformat()),
            f"<article><h1>{story.title}</h1><div class=post>{paragraphs(story)}"
            "<p>Mai Chi</p></div></article>",
        )

    def listing(self, path):
        links = "".join(f"<h2><a href={self.url(n)}>Tin số {n}</a></h2>" for n in range(self.size))
        return page("", links) if path == "/moi" else None


BLOG_PROFILE = """
origin = "{origin}"
article_url = '^/chuyen-(?P<id>\\d+)-'

[listing]
first = "/moi"
links = "h2 a"

[article]
title = "h1"
lead = "meta[name=description]@content"
body = ".post"
author = ".post p:last-child"
published = "meta[name='article:published_time']@content"
"""
