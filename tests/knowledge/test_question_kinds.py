import pytest

from ifly_ls.knowledge.answers.intent import intent_of
from ifly_ls.knowledge.question_kinds import kinds_of, sources_for

QUESTIONS = {
    "overview": """
        What does this project do and how is it organised?
        what is this repo
        What's this codebase for?
        Give me an overview
        I just joined the team, where should I start reading?
        Explain the architecture of this repository
        How is the code structured?
        What problem does this library solve?
        Walk me through the codebase
        What is this?
        What am I looking at here?
        High-level summary of the project, please
        What's in each top-level folder?
        What are the main modules and how do they fit together?
        这个项目是做什么的？
        介绍一下这个仓库
        代码是怎么组织的
        我刚接手，应该从哪里看起？
        這個專案的整體架構是什麼？
        How do I run the tests for this project?
        how to build
        What's the command to run a single unit test?
        How do I set up a dev environment?
        How can I compile this on Windows?
        how are tests run in CI
        How is this project tested?
        How do I test my changes?
        What do I need to install to work on this?
        怎么运行测试？
        单元测试怎么跑
        如何在本地构建这个项目？
        开发环境怎么搭建""",
    "gitDiff": """
        Review my uncommitted changes
        what did I change?
        Can you look over my diff?
        Is there anything wrong with what I’ve just written?
        Write a commit message for this
        Did I break anything?
        Review this branch against main
        What changed since the last commit?
        Anything risky in the staged files?
        Any bugs in the changes I made?
        Is this ready to commit?
        审查一下我未提交的改动
        我改了哪些东西？
        帮我写个 commit message
        帮我review一下代码
        这次修改有没有问题""",
    "gitHistory": """
        Why was the 100 ms sleep before callbacks removed?
        When did we drop Python 3.8?
        Who added the retry middleware?
        Which commit introduced MAX_FROBS?
        How come we no longer vendor six?
        What was the reason for switching to uv?
        Whatever happened to the S3 handler?
        What changed recently?
        What does e01783a49 do?
        Why do we pin twisted?
        How has the scheduler changed over time?
        Why doesn't the parser accept tabs anymore?
        When was the parser last touched?
        为什么去掉了回调前的 sleep？
        重试中间件是谁加的？
        什么时候开始支持 HTTP/2 的？
        删除 S3 支持的原因是什么
        最近有哪些提交？""",
    "": """
        Where is the diff rendered?
        Where do we validate refresh tokens?
        Where are the tests run from the scheduler?
        Where is the commit history stored?
        Which function handles uncommitted changes?
        How does the router match a path?
        How is a transaction committed?
        Why does this request fail with 403?
        What does the project setting BOT_NAME do?
        What caches are used in this project?
        How do I build a URL from a route?
        How do I run a spider?
        How do I format a date?
        How does the browser history work?
        What happens when the connection was closed?
        How are changes to settings detected?
        Who calls parse_headers?
        What is the structure of a response?
        What is the layout of the pack file?
        How do I change the log level?
        How does the library handle redirects?
        How is the current branch resolved?
        What does the app do when a token expires?
        重试逻辑在哪里？
        提交订单的代码在哪个文件？
        这个项目里的缓存是怎么实现的？
        我要怎么修改日志级别？
        为什么请求会超时？
        如何构建一个请求对象？
        谁调用了 parse_headers？
        什么时候会删除缓存？
        修改密码的接口是怎么实现的？""",
}


@pytest.mark.parametrize("source", QUESTIONS)
def test_the_default_assistant_picks_by_the_kind_of_question(source):
    questions = [line.strip() for line in QUESTIONS[source].strip().split("\n")]
    picked = {question: sources_for(question, has_selection=False) for question in questions}
    wrong = {q: s for q, s in picked.items() if (source not in s if source else s)}
    assert wrong == {}


def test_with_a_selection_this_is_the_selection():
    for question in ("Why is this written so?", "why?", "Who wrote this?", "这里为什么要加锁"):
        assert sources_for(question, has_selection=True) == ["gitHistory"]
    for question in ("Explain this", "What is this?", "How do I test this?", "这段代码是做什么的"):
        assert sources_for(question, has_selection=True) == []


@pytest.mark.parametrize(
    ("question", "wanted"),
    [
        ("How many mails does it send at most by default?", "behaviour"),
        ("Walk me through how an invoice gets to the printer", "flow"),
        ("发票是怎么从订单一步步生成的？", "flow"),
        ("Where is the stock counted?", "where"),
        ("How do I turn off the newsletter?", "usage"),
        ("Which Ruby version do I need?", "project"),
        ("Who removed the coupon code?", "other"),
    ],
)
def test_the_intent(question, wanted):
    chances = intent_of(question)._asdict()
    assert max(chances, key=chances.get) == wanted


def test_a_phrase_that_matches_by_accident_adds_no_source():
    question = "最低需要哪个版本的 Ruby？"
    assert kinds_of(question, False) == ["history"] and sources_for(question, False) == []
