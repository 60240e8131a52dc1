// Uses the page in its frame as a person would, and writes what it saw as JSON. html.sh judges that.
// @ts-check
'use strict';

/**
 * @typedef {['look'] | ['sort', string] | ['type', string] | ['choose', string] | ['more']} Step
 * @typedef {{rows: Record<string, string>[], count: string}} Sight
 */

/**
 * @template {Element} T
 * @param {Iterable<T>} elements
 * @param {string} text
 * @returns {T}
 */
function withText(elements, text) {
    const found = [...elements].find(element => element.textContent === text);
    if (!found)
        throw new Error(`nothing says ${text}`);
    return found;
}

/**
 * @param {Element} section
 * @param {Step} step
 * @returns {void}
 */
function act(section, step) {
    if (step[0] === 'sort') {
        withText(section.querySelectorAll('button'), step[1]).click();
    } else if (step[0] === 'more') {
        withText(section.querySelectorAll('button'), 'Show more').click();
    } else if (step[0] === 'choose') {
        const option = withText(section.querySelectorAll('option'), step[1]);
        option.selected = true;
        option.parentElement?.dispatchEvent(new Event('input', {bubbles: true}));
    } else if (step[0] === 'type') {
        const [input] = section.querySelectorAll('input');
        input.value = step[1];
        input.dispatchEvent(new Event('input', {bubbles: true}));
    }
}

/**
 * @param {Element} section
 * @returns {Sight} the rows that take up room
 */
function look(section) {
    const [head, ...rows] = [...section.querySelectorAll('tr')].filter(row => row.offsetHeight > 0);
    return {
        rows: rows.map(row => Object.fromEntries(
            [...row.cells].map((cell, column) => [head.cells[column].textContent, cell.textContent]))),
        count: section.querySelector('output')?.value ?? '',
    };
}

/**
 * @param {HTMLIFrameElement} frame
 * @returns {object}
 */
function visit(frame) {
    const page = /** @type {Document} */ (frame.contentDocument);
    const [section] = page.querySelectorAll('.large');
    /** @type {(selector: string) => (string | null)[]} */
    const texts = selector => [...page.querySelectorAll(selector)].map(element => element.textContent);
    /** @type {Step[]} */
    const steps = JSON.parse(frame.dataset.steps ?? '[]');
    return {
        title: page.title,
        scripts: page.scripts.length,
        links: page.querySelectorAll('[src], [href]').length,
        overflows: page.documentElement.scrollWidth > page.documentElement.clientWidth,
        cards: texts('.card strong'),
        cuts: texts('.cut'),
        pictures: texts('svg > text:first-of-type'),
        bars: [...page.querySelectorAll('span')].filter(bar => bar.matches('.bar') && bar.offsetHeight > 0)
            .map(bar => bar.title),
        sights: steps.map(step => {
            act(section, step);
            return look(section);
        }),
    };
}

window.addEventListener('load', () => {
    const seen = JSON.stringify([...document.querySelectorAll('iframe')].map(visit));
    // So that it reads the same in the dump of this document.
    document.body.textContent = seen.replace(/[^ -~]|[<>&]/g, c => `\\u${c.charCodeAt(0).toString(16).padStart(4, '0')}`);
});
