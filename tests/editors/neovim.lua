-- Edits main.wire in the working folder as a user would, with the manual's lines as the configuration.

local function wait_for(what, condition)
  assert(vim.wait(120000, condition, 10), 'no ' .. what)
end

local function press(keys)
  vim.api.nvim_feedkeys(vim.keycode(keys), 'tx', false)
end

local function session()
  vim.fn.writefile({ 'pitch = [inlet] -> [mtof] -> [osc~] -> [outlet~]' }, 'voice.wire')
  vim.fn.writefile({ '[r /note] -> [voice].pitch => [dac~]' }, 'main.wire')
  vim.cmd.edit('main.wire')

  press('o[phasr~ 2]<Esc>')
  wait_for('diagnostic', function() return #vim.diagnostic.get(0) == 1 end)
  local found = vim.diagnostic.get(0)[1]
  assert(found.lnum == 1 and found.end_col == 10 and found.message:find('phasor~', 1, true), vim.inspect(found))

  press('cc[phas<Esc>')
  local cursor = vim.lsp.util.make_position_params(0, 'utf-16')
  cursor.position.character = 5
  local client = vim.lsp.get_clients({ name = 'santoor' })[1]
  local first = client:request_sync('textDocument/completion', cursor, 120000, 0).result.items[1]
  vim.lsp.util.apply_text_edits({ first.textEdit }, vim.api.nvim_get_current_buf(), 'utf-16')
  press('A]<Esc>')
  assert(vim.api.nvim_get_current_line() == '[phasor~]', vim.api.nvim_get_current_line())
  wait_for('clean patch', function() return #vim.diagnostic.get(0) == 0 end)

  press('gg0fp')
  vim.lsp.buf.rename('note')
  wait_for('rename', function() return vim.fn.getline(1):find('[voice].note', 1, true) ~= nil end)
  vim.cmd.wall()
  assert(vim.startswith(vim.fn.readfile('voice.wire')[1], 'note = [inlet]'))
end

local is_done, reason = pcall(session)
io.stderr:write(is_done and 'Neovim got a diagnostic, a completion and a rename' or reason, '\n')
vim.cmd(is_done and 'qall!' or 'cquit!')
