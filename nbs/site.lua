-- Pandoc filter for every page: removes external scripts, and adds anchors, alt text and the site's own scripts.
local SCRIPT_FILES = { "site.js", "site_search.js" }

-- Quarto loads require.js and jQuery from a CDN for any page with an HTML output, in case it is a widget.
-- The outputs here are static tables, which need neither.
local function remove_widget_scripts(meta)
  meta["header-includes"] = meta["header-includes"] and meta["header-includes"]:filter(function(include)
    return not pandoc.write(pandoc.Pandoc(include), "html"):find("require.min.js", 1, true)
  end)
  return meta
end

-- Give a heading such as "Table A14" the identifier that Jupyter gives it, so that one link works in both.
local function set_jupyter_anchor(header)
  local text = pandoc.utils.stringify(header)
  if text:match("^Table %w+$") or text:match("^Figure %w+$") or text:match("Equation %d+$") then
    header.identifier = text:gsub(" ", "-")
    return header
  end
end

-- Set each image's alt text to its caption, or else to the paragraph after its cell, or else to its section's title.
local function set_alt_text(document)
  local section_title = pandoc.utils.stringify(document.meta.title or "")
  for index, block in ipairs(document.blocks) do
    if block.t == "Header" then
      section_title = pandoc.utils.stringify(block)
    elseif block.t == "Div" then
      local next_block = document.blocks[index + 1]
      local alt_text = next_block and next_block.t == "Para" and pandoc.utils.stringify(next_block) or section_title
      block:walk({ Para = function(paragraph)
        local text = pandoc.utils.stringify(paragraph)
        if text:match("^Figure %w+%.") then alt_text = text end
      end })
      document.blocks[index] = block:walk({ Image = function(image)
        image.attributes.alt = alt_text
        return image
      end })
    end
  end
end

local function include_scripts()
  for _, file_name in ipairs(SCRIPT_FILES) do
    local file <close> = assert(io.open(quarto.utils.resolve_path(file_name)))
    quarto.doc.include_text("after-body", '<script type="module">' .. file:read("a") .. "</script>")
  end
end

Meta = remove_widget_scripts

function Pandoc(document)
  set_alt_text(document)
  include_scripts()
  return document:walk({ Header = set_jupyter_anchor })
end
