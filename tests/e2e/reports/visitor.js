// Uses the page as a person would, and says what it sees. browser.py runs it in the page; html.sh judges.
// @ts-check
'use strict';

/**
 * @typedef {['look' | 'more' | 'back'] | ['sort' | 'type' | 'choose' | 'follow' | 'toggle', string]} Step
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
 * @param {string} selector
 * @returns {(string | null)[]}
 */
function texts(selector) {
    return [...document.querySelectorAll(selector)].map(element => element.textContent);
}

/**
 * @param {() => void} move
 * @returns {Promise<unknown>} once it has led to another place in the page
 */
function arrival(move) {
    return new Promise(resolve => {
        window.addEventListener('hashchange', resolve, {once: true});
        move();
    });
}

/**
 * @param {Step} step
 * @returns {Promise<void>}
 */
async function act(step) {
    const [section] = document.querySelectorAll('.large');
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
    } else if (step[0] === 'follow') {
        const link = withText(section.querySelectorAll('a'), step[1]);
        await arrival(() => link.click());
    } else if (step[0] === 'back') {
        await arrival(() => history.back());
    } else if (step[0] === 'toggle') {
        const summary = withText(document.querySelectorAll('summary .function'), step[1]).parentElement;
        await new Promise(resolve => {
            summary?.parentElement?.addEventListener('toggle', resolve, {once: true});
            summary?.click();
        });
    }
}

/** @returns {object} the controls of the large table and the rows that take up room, and the open pictures */
function look() {
    const [section] = document.querySelectorAll('.large');
    const [head, ...rows] = [...section.querySelectorAll('tr')].filter(row => row.offsetHeight > 0);
    const titles = [...head.querySelectorAll('button')].map(button => button.textContent);
    const sorted = head.querySelector('[aria-sort]');
    return {
        rows: rows.map(row => Object.fromEntries([...row.cells].map((cell, i) => [titles[i], cell.textContent]))),
        count: section.querySelector('output')?.value ?? '',
        controls: [...section.querySelectorAll('input'), ...section.querySelectorAll('select')].map(each => each.value),
        sort: sorted && [sorted.firstChild?.textContent, sorted.ariaSort],
        open: texts('details[open] summary .function'),
        target: texts(':target details[open] summary .function'),
    };
}

/** @returns {Promise<string[]>} whatever cannot be read at this width */
async function faults() {
    await new Promise(resolve => requestAnimationFrame(() => requestAnimationFrame(resolve)));
    const found = new Set();
    const page = document.documentElement;
    if (page.scrollWidth > page.clientWidth)
        found.add('the page scrolls sideways');
    for (const element of document.querySelectorAll('td, th, .card, summary, .histogram, .scroll:has(table)')) {
        if (element.scrollWidth > element.clientWidth + 1)
            found.add(`${element.tagName}.${element.className} is cut`);
    }
    for (const element of document.querySelectorAll('td, button, small, b, p')) {
        if (parseFloat(getComputedStyle(element).fontSize) < 11)
            found.add(`${element.tagName} is too small`);
    }
    for (const picture of document.querySelectorAll('details[open] svg')) {
        if (picture instanceof SVGSVGElement && picture.clientWidth < 0.9 * picture.viewBox.baseVal.width)
            found.add('a picture is too small');
    }
    return [...found];
}

/**
 * @param {string} selector
 * @returns {object} where the first such element is, as a screenshot's clip
 */
function boxOf(selector) {
    const {x, y, width, height} = document.querySelectorAll(selector)[0].getBoundingClientRect();
    return {x: x + scrollX, y: y + scrollY, width, height, scale: 1};
}

/**
 * @param {string} png in base 64
 * @returns {Promise<number>} its mean, from 0 for black to 1 for white
 */
async function lightness(png) {
    const image = await createImageBitmap(new Blob([Uint8Array.from(atob(png), letter => letter.charCodeAt(0))]));
    const canvas = Object.assign(document.createElement('canvas'), {width: image.width, height: image.height});
    const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
    context.drawImage(image, 0, 0);
    const {data} = context.getImageData(0, 0, image.width, image.height);
    return data.reduce((sum, value, i) => i % 4 === 3 ? sum : sum + value, 0) / (data.length * 0.75 * 255);
}

/** @returns {object} what no step changes */
function survey() {
    const links = [...document.querySelectorAll('[src], [href]')].map(element => element.getAttribute('href') ?? '');
    return {
        title: document.title,
        scripts: document.scripts.length,
        strayLinks: links.filter(link => !link.startsWith('#') || !document.getElementById(link.slice(1))),
        cards: [...document.querySelectorAll('.card')].map(card => [...card.children].map(part => part.textContent).join(' ')),
        sections: texts('h2'),
        withoutUnit: [...new Set(texts('th.number:not(:has(small))'))].sort(),
        cuts: texts('.cut'),
        pictures: texts('svg > text:first-of-type'),
        bars: [...document.querySelectorAll('span')].filter(bar => bar.matches('.bar') && bar.offsetHeight > 0)
            .map(bar => bar.title),
    };
}
