// Sorts every table of the page, and filters the large ones. It only moves and hides the rows that are there.
// What the reader chose is kept in the browser's history, so Back and reload bring it back.
// @ts-check
'use strict';

const MORE_ROWS = 100;
const STAGES = ['locals', 'copies', 'sgpr-spills', 'vgpr-spills', 'final'];
/** Words that stand for numbers. Growth from 0 is larger than any percentage, and the worst of savings. */
const WORDS = new Map([['was 0', Infinity], ['grew', -Infinity], ['yes', 1], ['no', 0]]);
const collator = new Intl.Collator('en', {numeric: true});

/**
 * @typedef {(row: HTMLTableRowElement) => boolean} Filter
 * @typedef {{sort: string, descends: boolean, words: string, choices: string[], limit: number}} Settings
 * @typedef {{tables: Record<string, Settings>, open: boolean[]}} State
 */

/**
 * @param {HTMLTableRowElement} row
 * @param {number} column
 * @returns {string}
 */
function textOf(row, column) {
    return row.cells[column].textContent ?? '';
}

/**
 * @param {HTMLTableCellElement} heading
 * @returns {string} without the unit
 */
function titleOf(heading) {
    return heading.firstChild?.textContent ?? '';
}

/**
 * @param {string} text such as "1,024", "+2.50%", an old and a new figure, or "-"
 * @returns {number} the last figure; NaN if there is none
 */
function numberOf(text) {
    return WORDS.get(text) ?? parseFloat(text.replace(/^.*\u2192|,/g, ''));
}

/**
 * Stages go in the compiler's order, and gfx90a between gfx906 and gfx1030.
 * @param {HTMLTableCellElement} heading
 * @returns {(a: string, b: string) => number}
 */
function textOrderOf(heading) {
    if (titleOf(heading) === 'stage')
        return (a, b) => STAGES.indexOf(a) - STAGES.indexOf(b);
    if (titleOf(heading) === 'GPU')
        return (a, b) => a.search(/[:-]|$/) - b.search(/[:-]|$/) || Number(a > b) - Number(a < b);
    return collator.compare;
}

/**
 * Rows without a value come last either way. Equal rows keep their order.
 * @param {HTMLTableRowElement[]} rows
 * @param {HTMLTableCellElement} heading
 * @param {number} sign 1 to ascend, -1 to descend
 * @returns {HTMLTableRowElement[]}
 */
function sorted(rows, heading, sign) {
    const isNumber = heading.classList.contains('number');
    const isGpu = titleOf(heading) === 'GPU';
    const keyed = rows.map(row => {
        const text = textOf(row, heading.cellIndex);
        const number = numberOf(text);
        return {row, text, number, absent: Number(isNumber ? isNaN(number) : isGpu && text === 'unknown')};
    });
    const textOrder = textOrderOf(heading);
    keyed.sort((a, b) => a.absent - b.absent || sign * (isNumber ? a.number - b.number : textOrder(a.text, b.text)) || 0);
    return keyed.map(each => each.row);
}

/**
 * A row matches if each word is in its module or function, be that mangled or not.
 * @param {HTMLTableRowElement} row
 * @param {string} words
 * @returns {boolean}
 */
function hasWords(row, words) {
    const cells = [...row.cells].filter(cell => cell.matches('.text, .function'));
    const text = cells.map(cell => `${cell.textContent} ${cell.title}`).join(' ').toLowerCase();
    return words.toLowerCase().split(/\s+/).every(word => text.includes(word));
}

/**
 * A menu of a column's values. That of the stages begins with each function's latest.
 * @param {HTMLTableRowElement[]} rows
 * @param {HTMLTableCellElement} heading
 * @returns {{select: HTMLSelectElement, filter: Filter}}
 */
function menuOf(rows, heading) {
    const title = titleOf(heading);
    const column = heading.cellIndex;
    /** @type {[string, Filter][]} */
    const choices = [[`any ${title}`, () => true]];
    /** @type {Filter} */
    const isLatest = row => !row.classList.contains('earlier');
    if (title === 'stage' && rows.some(isLatest) && !rows.every(isLatest))
        choices.unshift(['latest stage', isLatest]);
    const values = new Set(rows.map(row => textOf(row, column)));
    for (const value of [...values].sort(textOrderOf(heading)))
        choices.push([value, row => textOf(row, column) === value]);

    const select = document.createElement('select');
    select.setAttribute('aria-label', title);
    select.setAttribute('autocomplete', 'off');
    select.append(...choices.map(([text]) => new Option(text)));
    return {select, filter: row => choices[select.selectedIndex][1](row)};
}

/**
 * Stacks a table or a histogram if it would otherwise scroll sideways.
 * @param {Element} element
 * @returns {void}
 */
function fit(element) {
    const parent = /** @type {HTMLElement} */ (element.parentElement);
    const box = element.closest('.scroll') ?? element;
    // The page must not shrink meanwhile, or the reader would lose their place.
    parent.style.minHeight = `${parent.offsetHeight}px`;
    element.classList.remove('stacked');
    element.classList.toggle('stacked', box.scrollWidth > box.clientWidth);
    parent.style.minHeight = '';
}

/** @returns {void} */
function fitAll() {
    document.querySelectorAll('table, .histogram').forEach(fit);
}

/** A table and its controls. Only the rows that show are in the document. */
class View {
    /** @param {HTMLTableElement} table */
    constructor(table) {
        const section = /** @type {HTMLElement} */ (table.closest('section'));
        this.table = table;
        this.title = section.querySelector('h2')?.textContent ?? '';
        this.headings = [...table.rows[0].cells];
        this.rows = [...table.tBodies[0].rows];
        this.ordered = this.rows;
        this.input = section.querySelector('input');
        this.count = section.querySelector('output');
        this.more = /** @type {HTMLButtonElement | null} */ (section.querySelector('.more'));
        this.menus = this.headings.filter(heading => this.input && heading.classList.contains('choice'))
            .map(heading => menuOf(this.rows, heading));
        this.input?.after(...this.menus.map(menu => menu.select));
        /** @type {Settings} */
        this.settings = {sort: '', descends: false, words: '', choices: [], limit: Number(section.dataset.rows ?? Infinity)};

        for (const heading of this.headings)
            heading.addEventListener('click', () => this.sortBy(heading));
        section.addEventListener('input', () =>
            this.change({words: this.input?.value ?? '', choices: this.menus.map(menu => menu.select.value)}));
        this.more?.addEventListener('click', () => this.change({limit: this.settings.limit + MORE_ROWS}));
    }

    /**
     * The first click puts the largest numbers first, and the second the smallest.
     * @param {HTMLTableCellElement} heading
     * @returns {void}
     */
    sortBy(heading) {
        const sort = heading.textContent ?? '';
        const isAgain = sort === this.settings.sort;
        this.change({sort, descends: isAgain ? !this.settings.descends : heading.classList.contains('number')});
    }

    /**
     * @param {Partial<Settings>} settings
     * @returns {void}
     */
    change(settings) {
        this.show({...this.settings, ...settings});
        save();
    }

    /**
     * Sets both the controls and the rows, so they cannot disagree. The file may have been written anew since
     * the settings were made, so a column or a choice may be gone.
     * @param {Settings} settings
     * @returns {void}
     */
    show(settings) {
        const {sort, descends, words, choices, limit} = settings;
        if (sort !== this.settings.sort || descends !== this.settings.descends) {
            const heading = this.headings.find(each => each.textContent === sort);
            for (const each of this.headings)
                each.removeAttribute('aria-sort');
            heading?.setAttribute('aria-sort', descends ? 'descending' : 'ascending');
            this.ordered = heading ? sorted(this.rows, heading, descends ? -1 : 1) : this.rows;
        }
        this.settings = settings;
        if (this.input && this.input.value !== words)
            this.input.value = words;
        this.menus.forEach(({select}, i) => {
            select.selectedIndex = Math.max([...select.options].findIndex(option => option.value === choices[i]), 0);
        });
        const matching = this.ordered.filter(row =>
            this.menus.every(menu => menu.filter(row)) && (!words || hasWords(row, words)));
        this.draw(matching.slice(0, limit), matching.length);
    }

    /**
     * @param {HTMLTableRowElement[]} shown
     * @param {number} matching
     * @returns {void}
     */
    draw(shown, matching) {
        for (const row of shown) {
            row.hidden = false;
            for (const heading of this.headings)
                row.cells[heading.cellIndex].dataset.heading = titleOf(heading);
        }
        this.table.tBodies[0].replaceChildren(...shown);
        if (this.count && this.more) {
            const [some, all] = [shown.length, matching].map(count => count.toLocaleString('en'));
            this.count.value = matching ? `Showing ${some} of ${all}.` : 'Nothing matches.';
            this.more.hidden = shown.length === matching;
        }
        fit(this.table);
    }
}

const views = [...document.querySelectorAll('table')].map(table => new View(table));
const pictures = [...document.querySelectorAll('details')];

/** @returns {void} */
function save() {
    /** @type {State} */
    const state = {
        tables: Object.fromEntries(views.map(view => [view.title, view.settings])),
        open: pictures.map(picture => picture.open),
    };
    history.replaceState(state, '');
}

/**
 * A new place in the history has no state: then the settings stay, and the picture that it names opens.
 * @returns {void}
 */
function restore() {
    /** @type {State | null} */
    const state = history.state;
    for (const view of views)
        view.show(state?.tables[view.title] ?? view.settings);
    pictures.forEach((picture, i) => {
        picture.open = state?.open[i] ?? (picture.open || location.hash === `#${picture.parentElement?.id}`);
    });
    save();
}

restore();
fitAll();
window.addEventListener('popstate', restore);
window.addEventListener('resize', fitAll);
document.addEventListener('toggle', save, true);
// A link to the place where the reader is already makes no new one.
document.addEventListener('click', event => {
    const link = event.target instanceof Element && event.target.closest('a');
    if (link && link.hash === location.hash)
        document.querySelector(`${link.hash} details`)?.setAttribute('open', '');
});
