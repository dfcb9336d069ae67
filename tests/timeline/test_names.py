import pytest

from traceviz.timeline.names import repository_of, title_from


@pytest.mark.parametrize(
    ("prompts", "title"),
    [
        (["Fix it\nIt is broken", "Now test"], "Fix it"),
        (["Implement the following plan:\n\n# Plan: Split the cart\n\nSteps"], "Split the cart"),
        (["brainstorm:\n- faster checkout"], "brainstorm: faster checkout"),
        (["See this:\n```\nboom"], "See this:"),
        (["hi", "ok go on", "Why is it slow?"], "Why is it slow?"),
        (["/review", "yes", "Mend the first two"], "/review · Mend the first two"),
        (["/review 12", "Mend the first two"], "/review 12"),
        (["修复购物车"], "修复购物车"),
        (["hello"], "hello"),
        ([], ""),
    ],
)
def test_a_title_is_the_first_telling_words(prompts, title):
    assert title_from(prompts) == title


@pytest.mark.parametrize(
    ("folder", "repository"),
    [
        ("/src/shop/.worktrees/2", "/src/shop"),
        ("/src/shop/.worktrees/ann/fix-cart", "/src/shop"),
        ("/src/shop/.claude/worktrees/fix", "/src/shop"),
        ("/src/shop/.claude/worktrees/fix/web", "/src/shop"),
        ("/src/shop.worktrees/fix", "/src/shop"),
        ("/src/shop-worktrees/fix", "/src/shop"),
        (r"C:\src\shop\worktrees\fix", r"C:\src\shop"),
        ("/home/ann/.codex/worktrees/a1b2/shop", "/home/ann/.codex/worktrees/shop"),
        ("/home/ann/worktrees/shop", "/home/ann/worktrees/shop"),
        ("/src/worktree-tools", "/src/worktree-tools"),
    ],
)
def test_a_worktree_is_grouped_under_its_repository(folder, repository):
    assert repository_of(folder) == repository
