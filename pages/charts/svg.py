"""An SVG picture whose text follows the page's theme."""

# No one colour of text reads well on both a light and a dark page.
_STYLE = (
    "<style>svg { fill: #31333f }"
    "@media (prefers-color-scheme: dark) { svg { fill: #fafafa } }</style>"
)


def picture(content: str, width: int, height: int, font_size: int) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" '
        f'font-family="sans-serif" font-size="{font_size}">{_STYLE}{content}</svg>'
    )
